-- Revenue by city, and each city's best-selling product, for one month of orders.
%default MONTH '2024-03'
%default OUTPUT 'out'

IMPORT 'ranking.pig';

orders = LOAD 'hdfs://warehouse/shop/orders.csv'
    USING PigStorage(',')
    AS (
        id:int,
        day:chararray,
        customer:int,
        product:chararray,
        quantity:int,
        price:double,
        status:chararray
    );
customers = LOAD 'hdfs://warehouse/shop/customers.tsv' AS (id:int, name:chararray, city:chararray);

paid = FILTER orders BY status == 'paid' AND STARTSWITH(day, '$MONTH');
located = JOIN paid BY customer, customers BY id;
sales = FOREACH located GENERATE city, customer, product, quantity * price AS amount;

by_city = GROUP sales BY city;
cities = FOREACH by_city {
    buyers = DISTINCT sales.customer;
    GENERATE group AS city, COUNT(buyers) AS buyers, SUM(sales.amount) AS revenue;
};
ranked = ORDER cities BY revenue DESC;
DUMP ranked;

by_product = GROUP sales BY (city, product);
products = FOREACH by_product GENERATE
    FLATTEN(group) AS (city, product),
    SUM(sales.amount) AS revenue;
best = top_per_key(products, city, revenue, 1);
STORE best INTO '$OUTPUT/best-sellers';

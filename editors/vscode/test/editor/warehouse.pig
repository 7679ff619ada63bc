-- A day of a web shop: sessions, conversion, revenue and stock.
%default OUT 'out'

DEFINE top_by(source, key, measure, n) RETURNS result {
    grouped = GROUP $source BY $key;
    $result = FOREACH grouped {
        sorted = ORDER $source BY $measure DESC;
        first = LIMIT sorted $n;
        GENERATE FLATTEN(first);
    };
};

web = LOAD 'web.tsv' AS (user:int, page:chararray, agent:chararray);
app = LOAD 'app.tsv' AS (user:int, page:chararray);
orders = LOAD 'orders.tsv' AS (user:int, item:int, quantity:int, status:chararray);
items = LOAD 'items.tsv' AS (item:int, name:chararray, price:double, stock:int);
users = LOAD 'users.tsv' AS (user:int, city:chararray);

people = FILTER web BY NOT agent MATCHES '.*bot.*';
views = UNION ONSCHEMA people, app;
by_user = GROUP views BY user;
sessions = FOREACH by_user GENERATE group AS user, COUNT(views) AS pages;
by_page = GROUP views BY page;
page_hits = FOREACH by_page GENERATE group AS page, COUNT(views) AS hits;
popular = ORDER page_hits BY hits DESC;
STORE popular INTO '$OUT/pages';

SPLIT orders INTO paid IF status == 'paid', returned IF status == 'returned';
priced = JOIN paid BY item, items BY item;
sales = FOREACH priced GENERATE user, name, quantity * price AS amount;
everything = GROUP sales ALL;
total = FOREACH everything GENERATE SUM(sales.amount) AS revenue;

located = JOIN sales BY user, users BY user;
by_city = GROUP located BY (city, name);
revenue = FOREACH by_city GENERATE FLATTEN(group) AS (city, name), SUM(located.amount) AS amount;
shares = FOREACH revenue GENERATE *, amount / total.revenue AS share;
best = top_by(shares, city, share, 3);
STORE best INTO '$OUT/best';

visits = COGROUP sessions BY user, sales BY user;
funnel = FOREACH visits GENERATE group AS user, SUM(sessions.pages) AS pages, COUNT(sales) AS bought;
browsers = FILTER funnel BY bought == 0 AND pages > 1;
STORE browsers INTO '$OUT/browsers';

by_item = GROUP returned BY item;
refunds = FOREACH by_item GENERATE group AS item, SUM(returned.quantity) AS units;
restocked = JOIN items BY item LEFT OUTER, refunds BY item;
stock = FOREACH restocked GENERATE name, stock + (units IS NULL ? 0L : units) AS units;
low = FILTER stock BY units < 5;
DUMP low;

again = LOAD '$OUT/browsers' AS (user:int, pages:long);
mailing = DISTINCT again;
STORE mailing INTO '$OUT/mailing';

-- Works out each account's balance after each payment.
DEFINE running_total `python3 running_total.py` SHIP('running_total.py');

payments = LOAD 'payments.tsv' AS (account:chararray, day:chararray, amount:int);
by_account = GROUP payments BY account;
in_order = FOREACH by_account {
    by_day = ORDER payments BY day;
    GENERATE FLATTEN(by_day);
};
balances = STREAM in_order THROUGH running_total AS (account:chararray, day:chararray, balance:int);
DUMP balances;

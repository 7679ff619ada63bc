"""Adds each account's balance to its payments, which must come sorted by account."""

import sys

last, balance = None, 0
for line in sys.stdin:
    account, day, amount = line.rstrip("\n").split("\t")
    balance = int(amount) + (balance if account == last else 0)
    last = account
    print(account, day, balance, sep="\t")

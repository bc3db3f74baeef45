"""Checks one property over generated inputs, and writes the record that the step map names."""

import json
import random
import sys
from datetime import UTC, datetime

from login.accounts import Accounts

SEED, CASES = 142, 50


def one_users_password_never_opens_anothers_account(chance: random.Random) -> bool:
    accounts = Accounts()
    first, second = (chance.randbytes(8).hex() for _ in range(2))
    accounts.register("ada", first)
    accounts.register("bo", second)
    return not accounts.sign_in("bo", first)


chance = random.Random(SEED)
held = all(one_users_password_never_opens_anothers_account(chance) for _ in range(CASES))
record = {
    "kind": "property_test_result",
    "property": "account-isolation",
    "status": "passed" if held else "failed",
    "cases": CASES,
    "seed": str(SEED),
    "observed_at": datetime.now(UTC).isoformat(),
    "producer": {"producer": "verifier", "verifier": "property-tester"},
}
with open(sys.argv[1], "w") as file:
    json.dump([record], file)
sys.exit(not held)

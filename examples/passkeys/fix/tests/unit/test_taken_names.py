import pytest

from login.accounts import Accounts


def test_a_taken_name_cannot_be_registered_again():
    accounts = Accounts()
    accounts.register("ada", "correct horse")
    with pytest.raises(ValueError):
        accounts.register("ada", "mine now")

from inspect import signature

from login.accounts import Accounts


def test_callers_can_still_pass_user_and_password_by_name():
    assert list(signature(Accounts().sign_in).parameters) == ["user", "password"]

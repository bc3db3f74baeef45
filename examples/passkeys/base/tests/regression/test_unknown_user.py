from login.accounts import Accounts


def test_an_empty_password_does_not_open_an_unknown_account():
    assert not Accounts().sign_in("nobody", "")

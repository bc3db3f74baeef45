from login.accounts import Accounts


def test_the_right_password_signs_in():
    accounts = Accounts()
    accounts.register("ada", "correct horse")
    assert accounts.sign_in("ada", "correct horse")
    assert not accounts.sign_in("ada", "wrong horse")

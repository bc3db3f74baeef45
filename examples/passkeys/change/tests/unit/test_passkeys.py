from login.passkeys import Passkeys


def test_a_passkey_opens_only_its_owners_account():
    passkeys = Passkeys()
    passkeys.register("ada", "key-1")
    assert not passkeys.sign_in("bo", "key-1", counter=1)
    assert passkeys.sign_in("ada", "key-1", counter=1)


def test_a_replayed_use_is_refused():
    passkeys = Passkeys()
    passkeys.register("ada", "key-1")
    assert passkeys.sign_in("ada", "key-1", counter=5)
    assert not passkeys.sign_in("ada", "key-1", counter=5)

from basket import total


def test_discount_lowers_the_total():
    assert total([150, 50], percent_off=10) == 180

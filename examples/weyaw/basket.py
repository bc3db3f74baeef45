def total(cents, percent_off=0):
    return sum(cents) * (100 - percent_off) // 100

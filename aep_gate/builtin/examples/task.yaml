id: SHOP-7
kind: feature
objective: Take a discount off the basket's total
protocol: adp/1
profile: gate.standard

version: aep.project/1
protocol: adp/1
profile: gate.standard

id: AUTH-142
kind: feature
objective: Let people sign in with a passkey
protocol: adp/1
profile: development.standard
derived_from: [story:AUTH-141]
constraints:
  facts: {change.public_contract: true}

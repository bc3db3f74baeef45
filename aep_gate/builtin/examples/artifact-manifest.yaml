version: aep.artifacts/1
artifacts:
  - id: design:discounts
    kind: design
    status: draft
    location: docs/discounts.md
    relations: {designs: "task:SHOP-7"}

format: gcsim-costs/1

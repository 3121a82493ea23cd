hints: [{add: tardy}]

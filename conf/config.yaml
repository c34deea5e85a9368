defaults: []

E: error

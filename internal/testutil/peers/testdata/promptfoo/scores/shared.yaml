pink: {type: contains, value: pink}

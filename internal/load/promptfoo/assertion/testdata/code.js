module.exports = { first: (output) => output[0] };

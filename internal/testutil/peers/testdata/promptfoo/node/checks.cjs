module.exports = (output) => output.startsWith('red');
module.exports.isBlue = (output) => ({ pass: output === 'blue', score: 0, reason: 'not blue' });
module.exports.lastWord = (output) => output.split(' ').pop();

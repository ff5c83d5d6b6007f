exports.text = ({ vars }) => `${vars.word.length} letters in {{word}}`;
exports.chat = async ({ vars }) => [{ role: 'user', content: vars.word }];

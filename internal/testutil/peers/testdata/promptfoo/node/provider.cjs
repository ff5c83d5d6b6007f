module.exports = class {
  id() {
    return 'shout';
  }
  async callApi(prompt) {
    return { output: prompt.toUpperCase() };
  }
};

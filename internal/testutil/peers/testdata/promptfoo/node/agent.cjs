module.exports = class {
  id() {
    return 'agent';
  }
  async callApi(prompt) {
    await new Promise((resolve) => setTimeout(resolve, 20));
    return { output: prompt, cost: 0.02, metadata: { skillCalls: [{ name: 'pdf' }, { name: 'plan' }] } };
  }
};

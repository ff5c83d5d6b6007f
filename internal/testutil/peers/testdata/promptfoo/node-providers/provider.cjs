module.exports = class {
  constructor(options) {
    this.mark = options.config.mark;
  }
  id() {
    return 'marker';
  }
  async callApi(prompt, context) {
    return context.vars.broken ? { error: 'broken' } : { output: prompt + this.mark + context.vars.word };
  }
};

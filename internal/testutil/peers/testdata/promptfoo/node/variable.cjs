module.exports = (name, prompt, vars) => ({ output: `${name} ${vars.n}` });

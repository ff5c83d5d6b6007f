// Rewrites rendered.jsonl with what the real Nunjucks makes of each template in it.
// scripts/compare-promptfoo.sh runs this.
const fs = require('node:fs');
const nunjucks = require('nunjucks');

const engine = nunjucks.configure({ autoescape: false });
engine.addGlobal('env', { CITY: 'Lima' });
engine.addFilter('load', (text) => JSON.parse(text));

const file = `${__dirname}/rendered.jsonl`;
const rows = fs.readFileSync(file, 'utf8').trim().split('\n').map((line) => {
  const { template } = JSON.parse(line);
  try {
    return { template, output: engine.renderString(template, { ...require('./vars.json') }) };
  } catch {
    return { template, error: true };
  }
});
fs.writeFileSync(file, rows.map((row) => JSON.stringify(row) + '\n').join(''));

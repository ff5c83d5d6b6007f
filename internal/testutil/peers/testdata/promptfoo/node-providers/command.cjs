const [prompt, , context] = process.argv.slice(2);
console.log(`  ${prompt} / ${JSON.parse(context).vars.word}`);

<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="skills" tests="8" failures="2" errors="1" skipped="3" time="75.000">
  <testsuite name="pdf" tests="6" failures="2" errors="1" skipped="2" time="7.500" timestamp="2026-03-24T03:17:00">
    <properties>
      <property name="started" value="2026-03-24 03:17 UTC"></property>
      <property name="took" value="1m 15s"></property>
      <property name="mode" value="live, in 2 shards"></property>
      <property name="commit" value="abc1234 with uncommitted changes"></property>
      <property name="agent" value="keywords (a lexical stand-in, not a model), openai"></property>
      <property name="model" value="scripted-model"></property>
      <property name="judge" value="scripted-judge"></property>
      <property name="partial" value="shard 2 of 2 is missing"></property>
    </properties>
    <testcase name="pdf/triggers/missed" classname="pdf" file="skills/pdf/evals/evals.json" line="3" time="1.500">
      <skipped message="tolerated: collision">tolerated: collision&#xA;    skills/pdf/evals/evals.json:3&#xA;    remedy: say in each description what the other skill is for&#xA;    agent: keywords, a lexical stand-in and not a model</skipped>
    </testcase>
    <testcase name="pdf/content/passes" classname="pdf" file="skills/pdf/evals/evals.json" line="3" time="1.500"></testcase>
    <testcase name="pdf/content/fails" classname="pdf" file="skills/pdf/evals/evals.json" line="3" time="1.500">
      <failure message="1 of 2 checks failed">1 of 2 checks failed&#xA;    skills/pdf/evals/evals.json:6: judge: Changes only the price that was asked for&#xA;        found: The price of the RG-60 changed too, which nobody asked for.&#xA;        evidence: &#34;I also rounded the RG-60&#34;</failure>
    </testcase>
    <testcase name="pdf/content/errs" classname="pdf" file="skills/pdf/evals/evals.json" line="3" time="1.500">
      <error message="could not evaluate: the endpoint answered 429 five times">could not evaluate: the endpoint answered 429 five times&#xA;    skills/pdf/evals/evals.json:3</error>
    </testcase>
    <testcase name="pdf/content/skips" classname="pdf" file="skills/pdf/evals/evals.json" line="3" time="1.500">
      <skipped message="it needs the shell, which the settings do not allow">it needs the shell, which the settings do not allow&#xA;    skills/pdf/evals/evals.json:3</skipped>
    </testcase>
    <testcase name="pdf/triggers" classname="pdf" time="0.000">
      <failure message="0 of 1 passed, under the minimum">0 of 1 passed, under the minimum</failure>
    </testcase>
  </testsuite>
  <testsuite name="writer" tests="1" failures="0" errors="0" skipped="0" time="0.000" timestamp="2026-03-24T03:17:00">
    <properties>
      <property name="started" value="2026-03-24 03:17 UTC"></property>
      <property name="took" value="1m 15s"></property>
      <property name="mode" value="live, in 2 shards"></property>
      <property name="commit" value="abc1234 with uncommitted changes"></property>
      <property name="agent" value="keywords (a lexical stand-in, not a model), openai"></property>
      <property name="model" value="scripted-model"></property>
      <property name="judge" value="scripted-judge"></property>
      <property name="partial" value="shard 2 of 2 is missing"></property>
    </properties>
    <testcase name="writer/price" classname="writer" file="skills/writer.md" line="4" time="0.000"></testcase>
  </testsuite>
  <testsuite name="partial run" tests="1" failures="0" errors="0" skipped="1" time="0.000" timestamp="2026-03-24T03:17:00">
    <properties>
      <property name="started" value="2026-03-24 03:17 UTC"></property>
      <property name="took" value="1m 15s"></property>
      <property name="mode" value="live, in 2 shards"></property>
      <property name="commit" value="abc1234 with uncommitted changes"></property>
      <property name="agent" value="keywords (a lexical stand-in, not a model), openai"></property>
      <property name="model" value="scripted-model"></property>
      <property name="judge" value="scripted-judge"></property>
      <property name="partial" value="shard 2 of 2 is missing"></property>
    </properties>
    <testcase name="cases left out" classname="partial run" time="0.000">
      <skipped message="shard 2 of 2 is missing"></skipped>
    </testcase>
  </testsuite>
</testsuites>

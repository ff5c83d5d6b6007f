def make_prompt(context):
    return context["vars"]["text"]


def call_api(prompt, options, context):
    print("what a provider prints is not its reply")
    return {"output": prompt + options["config"]["mark"]}


def get_assert(output, context):
    return output.startswith("red")


def is_blue(output, context):
    return {"pass": output == "blue", "score": 0, "reason": "not blue"}


def get_transform(output, context):
    return output.upper()


def get_var(name, prompt, others):
    return {"output": f" {name} {others['n']} "}

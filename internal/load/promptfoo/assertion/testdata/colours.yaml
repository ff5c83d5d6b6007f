[red, blue]

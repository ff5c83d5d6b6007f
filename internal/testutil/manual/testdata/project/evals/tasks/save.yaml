id: save
inputs: {prompt: Save this note.}

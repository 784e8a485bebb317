"""The geometry editor: what each gesture does to a graph. It uses no toolkit; `views` draws it."""

"""A base that is held in memory."""


class Tree:
    def __init__(self, files):
        self.files = files

    def has(self, path):
        return path in self.files

    def text(self, path):
        return self.files.get(path, "")

    def link_target(self, path):
        return ""

    def below(self, folder):
        return [path for path in self.files if path.startswith(folder)]

    def children(self, folder):
        rests = (path[len(folder) :].partition("/") for path in self.below(folder))
        return sorted({folder + name + slash for name, slash, _ in rests})

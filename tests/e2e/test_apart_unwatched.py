"""All of test_apart, where ptrace is forbidden."""

import test_apart


class ApartUnwatched(test_apart.Apart):
    watched = False

    def test_it_says_what_it_could_not_see(self):
        self.assert_passes(self.write_project().update(), "only declared files are known")

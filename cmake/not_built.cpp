// The source of a skipped test's target.
#include <cstdio>

int main() {
  std::fputs("perfband: this machine lacks what this benchmark is built with; ctest says what\n",
             stderr);
  return 77;
}

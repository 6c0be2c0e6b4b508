# Imported in a folder of their own, these targets give way in all others to an alias of their name.
find_package(benchmark 1.7.1 QUIET GLOBAL)

"""A partner shares nothing that the change altered. No slowdown here is over 1.3 times, so the
partner's distance from the record cannot be what catches it."""

import json
import os
import socket
import threading

from pair_support import IS_WATCHED, PairTest

ENGINE = "double cost(void) { return %s; }\n"
GENERATED = """add_custom_command(OUTPUT shader.spv DEPENDS shader
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/shader shader.spv VERBATIM)
add_custom_target(shaders %s DEPENDS shader.spv)"""
ASK_SERVER = """
double ask(int type, const void* address, socklen_t size) {
  char reply[32] = "";
  const int link = socket(*(const sa_family_t*)address, type, 0);
  if (connect(link, address, size) || write(link, "?", 1) < 1 || read(link, reply, 31) < 1) exit(4);
  return atof(reply);
}
double ask_by_name(const char* name) {
  struct sockaddr_un address = {AF_UNIX}, own = {AF_UNIX};
  strcpy(address.sun_path + 1, name);
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);  /* as the CUDA driver opens one */
  if (bind(listener, (void*)&own, sizeof(sa_family_t)) || listen(listener, 1)) exit(5);
  return ask(SOCK_STREAM, &address, sizeof(sa_family_t) + 1 + strlen(name));
}
double ask_by_udp(int port) {
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  return ask(SOCK_DGRAM, &address, sizeof address);
}
"""


class Apart(PairTest):
    def test_a_build_on_the_ram_disk_or_with_punctuation_in_its_path(self):
        for place in ({"parent": "/dev/shm"}, {"prefix": "label=linux,cc=gcc "}):
            with self.subTest(place):
                self.project = self.new_project(**place)
                self.start("number_in(argv[1], 5)", 'ARGS "${PROJECT_SOURCE_DIR}/input"',
                           files={"input": "1"})
                self.assert_pair_is_sound()
                self.project.write("input", "1.3")
                self.assert_caught()

    def test_a_shared_library_of_the_project_wherever_it_was_recorded(self):
        project = self.start("cost()", helpers="double cost(void);", files={"engine.c": ENGINE % 1},
                             cmake="add_library(engine SHARED engine.c)\n"
                                   "target_link_libraries(bench engine)")
        project.write("engine.c", ENGINE % 1.3)
        project.build()
        self.assert_caught("+30.0%")
        project.restrict = None
        self.assert_verdict("regressed", project.ctest(MACHINE=0.7), "+30.0%")

    def test_an_outside_library_whose_link_moves(self):
        folder = self.project.root / "opt"
        folder.mkdir()

        def install(version, cost):
            (folder / "dep.c").write_text(ENGINE % cost)
            self.project.check("cc", "-shared", "-fPIC", "-Wl,-soname,libdep.so.1", "dep.c", "-o",
                               f"libdep.so.{version}", cwd=folder)
            self.project.check("ln", "-sf", f"libdep.so.{version}", "libdep.so.1", cwd=folder)

        install("1.0", 1)
        project = self.start("cost()", helpers="double cost(void);",
                             cmake=f'target_link_libraries(bench "{folder}/libdep.so.1")')
        self.assert_pair_is_sound()
        install("1.1", 1.3)
        self.assert_verdict("regressed", project.ctest(), "libdep.so", "which has changed")
        self.assert_fails(self.against())
        self.assert_fails(project.ctest())
        install("1.2", 1.01)
        self.assert_verdict("pass", project.ctest())

    def test_the_environment_that_ctest_properties_set(self):
        for setting in ("ENVIRONMENT_MODIFICATION THREADS=set:13",
                        "ENVIRONMENT $<$<CONFIG:Release>:THREADS=13> $<$<CONFIG:Debug>:A=1>"):
            with self.subTest(setting):
                self.project = project = self.new_project()
                self.start('13 / atof(getenv("THREADS"))',
                           f")\nset_property(TEST t PROPERTY {setting}")
                self.assert_pair_is_sound()
                self.edit_lists("13", "10")
                self.assert_caught("+30.0%", "call changed")
                self.assertIn("THREADS", project.baseline("t")["measured_with"]["call"])

    def test_a_presets_environment(self):
        def set_threads(count):
            self.project.write("CMakePresets.json", json.dumps({
                "version": 3,
                "configurePresets": [{"name": "all", "binaryDir": str(self.project.build_dir),
                                      "environment": {"THREADS": str(count)}}],
                "buildPresets": [{"name": "all", "configurePreset": "all"}],
                "testPresets": [{"name": "all", "configurePreset": "all"}]}))

        set_threads(13)
        project = self.write_project('13 / atof(getenv("THREADS"))')
        project.check("cmake", "--build", "--preset", "all", "--target", "update-baselines")
        self.assert_verdict("pass", project.run("ctest", "--preset", "all", MACHINE=1.3))
        set_threads(10)
        self.assert_verdict("regressed", project.run("ctest", "--preset", "all", "-V"), "+30.0%",
                            "call changed")

    def test_the_base_gets_the_users_options_and_its_own_defaults(self):
        project = self.start("WORK * CHOSEN", cmake='set(WORK 1 CACHE STRING "")\n'
                             'set(CHOSEN 1 CACHE STRING "")\ntarget_compile_definitions(bench '
                             "PRIVATE WORK=${WORK} CHOSEN=${CHOSEN})")
        project.configure("-DCHOSEN=1.2")
        self.assert_verdict("drifted", self.against("main"))
        self.edit_lists("set(WORK 1 ", "set(WORK 1.3 ")
        project.configure("--fresh")
        self.assert_verdict("regressed", self.against("main"), "+30.0%")
        self.assert_verdict("regressed", self.against(), "+30.0%")

    def test_a_generated_file_is_built_first_on_both_sides(self):
        for default, options in (("ALL", ""), ("", "DEPENDS shaders")):
            with self.subTest(options):
                self.project = project = self.new_project()
                self.start('number_in("shader.spv", 0.1)', options, GENERATED % default,
                           files={"shader": "1"})
                self.assertEqual(project.baseline("t")["cases"]["a"]["median"], "100.0 us")
                project.write("shader", "1.3")
                self.assert_verdict("regressed", self.against("HEAD"), "+30.0%")
                self.assert_caught_despite_undeclared_file(project.ctest())

    def test_a_target_that_only_runs_commands_is_left_alone(self):
        for generator in ("Ninja", "Unix Makefiles"):
            self.project = project = self.new_project()
            project.generator = generator
            self.start('number_in("shader.spv", 0.1)', files={"shader": "1"},
                       cmake=GENERATED % "ALL" + "\nadd_custom_target(stage ALL COMMAND false)\n"
                       "add_custom_target(perf ALL)\nadd_dependencies(perf perfband-all)")
            project.write("shader", "1.3")
            self.assert_verdict("regressed", self.against("HEAD"), "+30.0%")

    def test_an_external_project_is_not_left_from_another_base(self):
        self.start('number_in("built", 5)', "DEPENDS part", files={"part/cost": "1"}, cmake="""
            include(ExternalProject)
            ExternalProject_Add(part SOURCE_DIR ${PROJECT_SOURCE_DIR}/part CONFIGURE_COMMAND ""
              BUILD_COMMAND cp <SOURCE_DIR>/cost ${PROJECT_BINARY_DIR}/built INSTALL_COMMAND "")""")
        self.project.write("part/cost", "1.3")
        self.commit("Slow down")
        (self.project.build_dir / "built").write_text("1.3")
        self.assert_passes(self.against("HEAD"))
        self.assert_verdict("regressed", self.against("HEAD~"), "+30.0%")

    def test_a_folder_for_output_or_a_document_raises_no_doubt(self):
        project = self.start('mkstemp(strdup(SOURCE "/logs/XXXXXX")), files_in(SOURCE "/data") * '
                             '!!files_in(SOURCE "/logs")', files={"logs/1": "", "data/a.md": ""})
        project.write("data/a.md", "Reworded")
        for _ in range(2):
            self.assert_verdict("pass", project.ctest(MACHINE=1.3))

    def test_a_module_that_depends_names_is_kept(self):
        project = self.start('((double (*)(void))dlsym(dlopen("./libplugin.so", 1), "cost"))()',
                             "DEPENDS plugin", "add_library(plugin MODULE EXCLUDE_FROM_ALL p.c)",
                             files={"p.c": ENGINE % 1})
        self.assert_pair_is_sound()
        project.write("p.c", ENGINE % 1.3)
        self.assert_verdict("regressed", self.against("HEAD"), "+30.0%")
        self.assert_verdict("regressed", project.ctest(MACHINE=0.7), "+30.0%")

    def test_times_links_and_empty_and_listed_files_survive_the_copy(self):
        for name in ("data/a_index", "data/b_source", "data/empty"):
            self.project.write(name, "")
        os.utime(self.project.source / "data/b_source", (1, 1))
        (self.project.source / "data/link").symlink_to("empty")
        helpers = """struct stat status_of(const char* name) {
          struct stat status = {0}; lstat(name, &status); return status; }"""
        self.start('chdir(argv[1]), files_in(".") / 4 * (S_ISLNK(status_of("link").st_mode) && '
                   'status_of("a_index").st_mtime > status_of("b_source").st_mtime ? 1 : 2)',
                   'ARGS "${PROJECT_SOURCE_DIR}/data"' + ("" if self.watched else " DATA data"),
                   helpers=helpers)
        self.assert_pair_is_sound()

    def test_a_compiled_in_path_to_a_file_or_a_folder(self):
        project = self.start('number_in(SOURCE "/tuning", 5) * files_in(SOURCE "/rules") / 4',
                             files={"tuning": "1", **{f"rules/{n}": "" for n in range(4)}})
        self.assert_pair_is_sound()
        project.write("rules/new", "")
        self.assert_caught("which has changed")
        (project.source / "rules/new").unlink()
        project.write("tuning", "1.3")
        self.assert_caught("tuning, which has changed")
        self.assert_fails(self.against("HEAD", PERFBAND_HOST_PROFILE="elsewhere"), "+30.0%")

    def test_a_file_that_only_a_later_run_reads(self):
        # No watched run reads it, as if it were loaded only once the program is warm.
        project = self.start('is_watched() ? 1 : number_in(SOURCE "/late", 5)', helpers=IS_WATCHED,
                             files={"late": "1"})
        project.write("late", "1.3")
        self.assert_caught()

    def test_a_relative_path_out_of_the_project(self):
        (self.project.root / "tuning").write_text("1")
        project = self.start('number_in("../tuning", 1.3)')
        if self.watched:
            self.assert_pair_is_sound()
        self.costs(130)
        self.assert_caught_despite_undeclared_file(project.ctest())

    def test_a_cache_of_compiled_code_is_not_shared(self):
        self.project.env["ENGINE_CACHE_DIR"] = str(self.project.root / "cache")
        (self.project.root / "cache").mkdir()
        self.project.write("jit.sh", """library=$ENGINE_CACHE_DIR/kernel.so
            [ "$library" -nt "$1" ] || cp "$1" "$library"; cp "$library" "$2" """)
        project = self.start('jit(argv[1], argv[2])', 'ARGS "${PROJECT_SOURCE_DIR}/jit.sh"'
                             ' "${PROJECT_SOURCE_DIR}/kernel"', files={"kernel": "1"},
                             helpers="""double jit(const char* script, const char* kernel) {
          char command[4096]; double cost = 0;
          snprintf(command, sizeof command, "sh '%s' '%s' /dev/stdout", script, kernel);
          FILE* output = popen(command, "r");
          if (fscanf(output, "%lf", &cost) != 1 || pclose(output)) exit(4);
          return cost; }""")
        project.write("kernel", "1.3")
        self.assert_caught()

    def serve(self, server):
        """Answers with self.answer until the test ends."""
        self.answer = b"1"

        def answer_all():
            while server.type == socket.SOCK_DGRAM:
                _, client = server.recvfrom(1)
                server.sendto(self.answer, client)
            while True:
                with server.accept()[0] as client:
                    client.recv(1)
                    client.send(self.answer)

        threading.Thread(target=answer_all, daemon=True).start()

    def test_a_server_on_any_kind_of_socket(self):
        named, udp = socket.socket(socket.AF_UNIX), socket.socket(type=socket.SOCK_DGRAM)
        named.bind(f"\0perfband-test-{os.getpid()}-{self.watched}")
        named.listen()
        udp.bind(("127.0.0.1", 0))
        for server, question in ((named, f'ask_by_name("{named.getsockname()[1:].decode()}")'),
                                 (udp, f"ask_by_udp({udp.getsockname()[1]})")):
            with self.subTest(question):
                self.serve(server)
                self.project = project = self.new_project()
                self.start(question, helpers=ASK_SERVER)
                self.assert_verdict("pass", project.ctest())
                self.answer = b"1.3"
                if self.watched:
                    self.assert_caught("a server that it did not start")
                else:  # The documented limit, and its remedy.
                    self.assert_verdict("pass", project.ctest())
                    self.assert_verdict("regressed", project.ctest(PERFBAND_BASE="none"))
                    self.answer = b"2"
                    self.assert_verdict("unsteady", project.ctest(), "never came within 50%")

#include "server/system/process.h"

#include "server/system/system.h"
#include "tests/unit/check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program with no stdin, and no stdout until one is filled in. */
#define PROGRAM(name, ...)                                                                                             \
    .program = (name), .arguments = (const char *[]){(name), __VA_ARGS__, NULL}, .descriptor_count = 3,                \
    .descriptors = {PROCESS_NOWHERE, PROCESS_NOWHERE, STDERR_FILENO}

static pid_t start(const ProcessSetup *setup)
{
    pid_t process = 0;
    assert_int_equal(process_start(setup, &process), 0);
    return process;
}

static int finish(pid_t process)
{
    while (!process_has_ended(process))
        clock_sleep_until(clock_now() + 0.001);
    return process_end(process);
}

static void assert_holds(int file, const char *expected)
{
    Text text = {0};
    assert_int_equal(lseek(file, 0, SEEK_SET), 0);
    assert_true(file_read_open(file, 1 << 16, &text, &(Problem){0}));
    assert_string_equal(text.bytes, expected);
    text_free(&text);
}

static void assert_prints(ProcessSetup setup, const char *expected)
{
    int output = setup.descriptors[STDOUT_FILENO] = memfd_create("output", MFD_CLOEXEC);
    assert_int_equal(finish(start(&setup)), 0);
    assert_holds(output, expected);
    close(output);
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

TEST(a_child_has_no_descriptor_but_those_that_it_is_given)
{
    int strays[] = {dup(STDERR_FILENO), fcntl(STDERR_FILENO, F_DUPFD, 200)};
    /* The last is the one with which ls reads the folder. */
    assert_prints((ProcessSetup){PROGRAM("ls", "/proc/self/fd")}, "0\n1\n2\n3\n");
    close(strays[0]);
    close(strays[1]);
}

TEST(a_child_has_no_signal_blocked_or_ignored)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    assert_prints((ProcessSetup){PROGRAM("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")},
                  "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

TEST(descriptors_may_trade_places_or_keep_theirs)
{
    for (int expected = 3; expected <= 5; expected++)
        assert_int_equal(memfd_create("file", MFD_CLOEXEC), expected);
    ProcessSetup setup = {.program = "sh",
                          .arguments = (const char *[]){"sh", "-c", "echo a >&3; echo b >&4; echo c >&5", NULL},
                          .descriptor_count = 6,
                          .descriptors = {PROCESS_NOWHERE, PROCESS_NOWHERE, STDERR_FILENO, 4, 3, 5}};
    assert_int_equal(finish(start(&setup)), 0);
    assert_holds(3, "b\n");
    assert_holds(4, "a\n");
    assert_holds(5, "c\n");
    assert_int_equal(lowest_free_descriptor(), 6);
    closefrom(3);
}

TEST(a_child_runs_in_its_folder_with_its_variables_alone)
{
    assert_prints((ProcessSetup){PROGRAM("pwd", "-P"), .folder = "/proc"}, "/proc\n");
    assert_prints((ProcessSetup){PROGRAM("env", "--"), .variables = (const char *[]){"A=b", NULL}}, "A=b\n");
}

TEST(a_program_or_folder_that_is_missing_is_an_error)
{
    pid_t process = 0;
    assert_int_equal(process_start(&(ProcessSetup){PROGRAM("./no-such-program", "")}, &process), ENOENT);
    assert_int_equal(process_start(&(ProcessSetup){PROGRAM("true", ""), .folder = "no-such-folder"}, &process), ENOENT);
}

TEST(ending_a_child_ends_its_children)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    ProcessSetup setup = {PROGRAM("sh", "-c", "(echo; sleep 60; echo survived) & wait")};
    setup.descriptors[STDOUT_FILENO] = ends[1];
    pid_t process = start(&setup);
    close(ends[1]);
    char byte;
    assert_int_equal(read(ends[0], &byte, 1), 1);
    assert_false(process_has_ended(process));
    int status = process_end(process);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

TEST(an_exit_status_is_known_even_if_our_parent_ignored_children)
{
    signal(SIGCHLD, SIG_IGN);
    process_prepare_self();
    assert_int_equal(WEXITSTATUS(finish(start(&(ProcessSetup){PROGRAM("sh", "-c", "exit 3")}))), 3);
}

TEST(no_file_takes_the_place_of_a_closed_stdin)
{
    close(STDIN_FILENO);
    process_prepare_self();
    assert_true(lowest_free_descriptor() > STDERR_FILENO);
    assert_int_equal(read(STDIN_FILENO, &(char){0}, 1), -1);
}

int main(void)
{
    closefrom(STDERR_FILENO + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_has_no_descriptor_but_those_that_it_is_given),
        cmocka_unit_test(a_child_has_no_signal_blocked_or_ignored),
        cmocka_unit_test(descriptors_may_trade_places_or_keep_theirs),
        cmocka_unit_test(a_child_runs_in_its_folder_with_its_variables_alone),
        cmocka_unit_test(a_program_or_folder_that_is_missing_is_an_error),
        cmocka_unit_test(ending_a_child_ends_its_children),
        cmocka_unit_test(an_exit_status_is_known_even_if_our_parent_ignored_children),
        cmocka_unit_test(no_file_takes_the_place_of_a_closed_stdin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

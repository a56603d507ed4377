// Checks the parts of WASI that the worker adds to wazero's. It names each check that fails.
#include <stdio.h>
#include <string.h>
#include <wasi/api.h>

#define WANT(got, want) \
	if ((got) != (want)) { \
		printf("line %d: %s is not %s\n", __LINE__, #got, #want); \
		failed = 1; \
	}
#define OK(call) WANT(call, 0)

enum { ROOT = 3, MILLISECOND = 1000000 };
static const __wasi_rights_t READ = __WASI_RIGHTS_FD_READ, WRITE = __WASI_RIGHTS_FD_WRITE;
static int failed;

static __wasi_fd_t open_at(__wasi_fd_t dir, const char *name, __wasi_oflags_t how, __wasi_rights_t rights, __wasi_fdflags_t flags) {
	__wasi_fd_t fd = -1;
	OK(__wasi_path_open(dir, 0, name, how, rights, 0, flags, &fd));
	return fd;
}

static __wasi_fdstat_t describe(__wasi_fd_t fd) {
	__wasi_fdstat_t stat = {0};
	OK(__wasi_fd_fdstat_get(fd, &stat));
	return stat;
}

static __wasi_errno_t put(__wasi_fd_t fd, const char *text) {
	__wasi_size_t count;
	return __wasi_fd_write(fd, &(__wasi_ciovec_t){(const uint8_t *)text, strlen(text)}, 1, &count);
}

static __wasi_timestamp_t now(__wasi_clockid_t clock) {
	__wasi_timestamp_t time = 0;
	OK(__wasi_clock_time_get(clock, 0, &time));
	return time;
}

static void rights(void) {
	__wasi_fd_t both = open_at(ROOT, ".cordon/tmp/a", __WASI_OFLAGS_CREAT, READ | WRITE, __WASI_FDFLAGS_SYNC), fd;
	WANT(describe(both).fs_flags, __WASI_FDFLAGS_SYNC);
	OK(__wasi_fd_fdstat_set_flags(both, __WASI_FDFLAGS_SYNC | __WASI_FDFLAGS_APPEND));
	WANT(describe(both).fs_flags, __WASI_FDFLAGS_SYNC | __WASI_FDFLAGS_APPEND);
	WANT(describe(open_at(ROOT, ".cordon/tmp/a", 0, READ, 0)).fs_rights_base & (READ | WRITE), READ);
	WANT(describe(open_at(ROOT, ".cordon/tmp/a", 0, WRITE, 0)).fs_rights_base & (READ | WRITE), WRITE);

	OK(put(both, "x"));
	OK(__wasi_fd_fdstat_set_rights(both, READ, 0));
	WANT(describe(both).fs_rights_base, READ);
	WANT(put(both, "x"), __WASI_ERRNO_NOTCAPABLE);
	WANT(__wasi_fd_fdstat_set_rights(both, READ | WRITE, 0), __WASI_ERRNO_NOTCAPABLE);

	__wasi_fd_t dir = open_at(ROOT, ".cordon/tmp", __WASI_OFLAGS_DIRECTORY, 0, 0);
	WANT(__wasi_fd_allocate(dir, 0, 0), __WASI_ERRNO_ISDIR);
	OK(__wasi_fd_fdstat_set_rights(dir, __WASI_RIGHTS_PATH_OPEN, READ));
	WANT(__wasi_path_open(dir, 0, "a", __WASI_OFLAGS_TRUNC, WRITE, 0, 0, &fd), __WASI_ERRNO_NOTCAPABLE);
	WANT(__wasi_path_open(dir, 0, "b", __WASI_OFLAGS_CREAT, WRITE, 0, 0, &fd), __WASI_ERRNO_NOTCAPABLE);
	WANT(__wasi_path_rename(ROOT, ".cordon/tmp/a", dir, "b"), __WASI_ERRNO_NOTCAPABLE);
	WANT(put(open_at(dir, "a", 0, WRITE, 0), "x"), __WASI_ERRNO_NOTCAPABLE);
}

static void folders(void) {
	uint8_t name[8] = {0};
	WANT(__wasi_fd_prestat_dir_name(ROOT, name, 0), __WASI_ERRNO_NAMETOOLONG);
	OK(__wasi_fd_prestat_dir_name(ROOT, name, sizeof name));
	WANT(name[0], '/');
	WANT(__wasi_sock_shutdown(1, __WASI_SDFLAGS_RD), __WASI_ERRNO_NOTSOCK);

	__wasi_filestat_t stat;
	OK(__wasi_path_create_directory(ROOT, ".cordon/tmp/d"));
	OK(__wasi_path_filestat_set_times(ROOT, 0, ".cordon/tmp/d", 0, 7, __WASI_FSTFLAGS_MTIM));
	OK(__wasi_path_filestat_get(ROOT, 0, ".cordon/tmp/d", &stat));
	WANT(stat.mtim, 7);
}

static void polling(void) {
	__wasi_event_t events[4];
	__wasi_size_t count;
	__wasi_subscription_t hour = {1, {__WASI_EVENTTYPE_CLOCK, {.clock = {__WASI_CLOCKID_MONOTONIC, 3600000ULL * MILLISECOND}}}};
	__wasi_subscription_t streams[] = {
		hour,
		{2, {__WASI_EVENTTYPE_FD_READ, {.fd_read = {0}}}},
		{3, {__WASI_EVENTTYPE_FD_WRITE, {.fd_write = {1}}}},
		{4, {__WASI_EVENTTYPE_FD_WRITE, {.fd_write = {99}}}},
	};
	OK(__wasi_poll_oneoff(streams, events, 4, &count));
	WANT(count, 3);
	WANT(events[1].userdata, 3);
	WANT(events[1].type, __WASI_EVENTTYPE_FD_WRITE);
	WANT(events[1].error, 0);
	WANT(events[2].error, __WASI_ERRNO_BADF);

	for (__wasi_clockid_t clock = __WASI_CLOCKID_REALTIME; clock <= __WASI_CLOCKID_MONOTONIC; clock++) {
		__wasi_timestamp_t until = now(clock) + 20 * MILLISECOND;
		__wasi_subscription_t clocks[] = {hour, {5, {__WASI_EVENTTYPE_CLOCK, {.clock = {clock, until, 0, __WASI_SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME}}}}};
		OK(__wasi_poll_oneoff(clocks, events, 2, &count));
		WANT(count, 1);
		WANT(events[0].userdata, 5);
		WANT(now(clock) >= until - MILLISECOND, 1);
	}
	WANT(__wasi_poll_oneoff(streams, events, 0, &count), __WASI_ERRNO_INVAL);
}

// It leaves stderr and the workspace moved, for the next call to find them back.
static void renumbering(void) {
	__wasi_fd_t file = open_at(ROOT, ".cordon/tmp/r", __WASI_OFLAGS_CREAT, WRITE, 0);
	WANT(__wasi_fd_renumber(file, 99), __WASI_ERRNO_BADF);
	OK(__wasi_fd_renumber(2, file));
	WANT(put(2, "x"), __WASI_ERRNO_BADF);
	OK(put(file, "moved\n"));

	__wasi_filestat_t stat;
	OK(__wasi_fd_renumber(open_at(ROOT, ".cordon/tmp", __WASI_OFLAGS_DIRECTORY, 0, 0), ROOT));
	OK(__wasi_path_filestat_get(ROOT, 0, "r", &stat));
	WANT(stat.size, 0);
}

int main(void) {
	rights();
	folders();
	polling();
	renumbering();
	puts(failed ? "failed" : "passed");
	return failed;
}

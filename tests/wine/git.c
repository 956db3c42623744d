/* A git.exe that has Linux's git answer for it, since wine cannot read the output of a Linux program.
 *
 * It leaves its input and its arguments in C:\relay, and waits for machine.py to put the answer there. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static const char *file(const char *ending) {
    static char names[2][MAX_PATH];
    static int turn;
    char *name = names[turn ^= 1];
    snprintf(name, MAX_PATH, "C:\\relay\\%lu.%s", GetCurrentProcessId(), ending);
    return name;
}

static void copy(FILE *from, FILE *to) {
    _setmode(_fileno(from), _O_BINARY);
    _setmode(_fileno(to), _O_BINARY);
    for (int c; (c = getc(from)) != EOF;) putc(c, to);
    fclose(from);
    fclose(to);
}

int wmain(int count, wchar_t **arguments) {
    copy(stdin, fopen(file("in"), "wb"));
    FILE *request = fopen(file("draft"), "wb");
    for (int i = 1; i < count; i++) fwrite(arguments[i], sizeof(wchar_t), wcslen(arguments[i]) + 1, request);
    fclose(request);
    rename(file("draft"), file("request"));

    FILE *answer;
    while (!(answer = fopen(file("code"), "rb"))) Sleep(2);
    int code = getc(answer);
    fclose(answer);
    remove(file("code"));
    copy(fopen(file("out"), "rb"), stdout);
    copy(fopen(file("err"), "rb"), stderr);
    return code;
}

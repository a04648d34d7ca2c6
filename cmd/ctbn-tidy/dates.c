#include "dates.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"

#define START_OF_2000 946684800 /* seconds from 1970 */

double dates_unit(const char *name)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"second", 1},  {"minute", 60},   {"hour", 3600},
                 {"day", 86400}, {"week", 604800}, {"year", 365.25 * 86400}};
    for (size_t i = 0; i < LENGTH(units); i++) {
        size_t length = strlen(units[i].name);
        if (!strncmp(name, units[i].name, length) && (!name[length] || !strcmp(name + length, "s")))
            return 1e6 * units[i].seconds;
    }
    fail_usage("--unit is second, minute, hour, day, week or year, not '%s'", name);
}

bool dates_is_compact(double number)
{
    if (number < 19000101 || number > 21001231 || number != floor(number))
        return false;
    int month = (int)number / 100 % 100, day = (int)number % 100;
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

/* Only forms that cannot be read in two ways; NaN for others. */
static double midnight_of(const char *day)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%d.%m.%Y", "%d %b %Y",
                                        "%d-%b-%Y", "%d%b%Y",   "%b %d, %Y", "%b %d %Y", "%Y%m%d"};
    for (size_t i = 0; i < LENGTH(forms); i++) {
        struct tm date = {0};
        const char *end = strptime(day, forms[i], &date);
        bool all_digits = !day[strspn(day, "0123456789")];
        if (!end || *end || date.tm_year + 1900 < 1000 || (all_digits && strlen(day) != 8))
            continue;
        int day_of_month = date.tm_mday;
        time_t seconds = timegm(&date);
        if (date.tm_mday == day_of_month) /* and not 30 February */
            return (double)(seconds - START_OF_2000);
    }
    return NAN;
}

/* Takes two digits that are below a limit, and perhaps a colon before them; or gives -1. */
static int take_pair(const char **text, int limit)
{
    const char *p = *text + (**text == ':');
    if (!isdigit((unsigned char)p[0]) || !isdigit((unsigned char)p[1]))
        return -1;
    int value = 10 * (p[0] - '0') + p[1] - '0';
    *text = value < limit ? p + 2 : *text;
    return value < limit ? value : -1;
}

/* HH[:MM[:SS[.FFF]]] in microseconds, or NaN. The colons may be left out, and an hour's 0 too. */
static double take_clock(const char **text)
{
    bool short_hour = isdigit((unsigned char)**text) && (*text)[1] == ':';
    int hours = short_hour ? *(*text)++ - '0' : take_pair(text, 25);
    int minutes = take_pair(text, 60), seconds = minutes < 0 ? -1 : take_pair(text, 61);
    double time = 1e6 * (3600 * hours + 60 * MAX(minutes, 0) + MAX(seconds, 0)), place = 1e6;
    if (seconds >= 0 && (**text == '.' || **text == ','))
        while (isdigit((unsigned char)*++*text))
            time += (**text - '0') * (place /= 10);
    return hours < 0 ? NAN : time;
}

/* The time of day less any offset from UTC, or NaN. */
static double read_clock(const char *text, bool *has_offset)
{
    double time = take_clock(&text);
    text += *text == ' ';
    *has_offset = *text;
    if (!*text || !strcmp(text, "Z") || !strcmp(text, "UTC"))
        return time;
    char sign = *text++;
    double offset = sign == '+' || sign == '-' ? take_clock(&text) : NAN;
    return *text ? NAN : sign == '+' ? time - offset : time + offset;
}

/* The day ends at a T between digits, or at the last space before a colon. */
static const char *end_of_day(const char *text)
{
    const char *space = NULL, *c = text;
    for (; *c; c++) {
        if (*c == 'T' && c > text && isdigit((unsigned char)c[-1]))
            return c;
        if (*c == ':' && space)
            return space;
        space = *c == ' ' ? c : space;
    }
    return c;
}

double dates_read(Calendar *calendar, Place place, const char *text)
{
    const char *end = end_of_day(text);
    int known = calendar->days.count;
    int day = intern_add_bytes(&calendar->days, text, (size_t)(end - text));
    if (day == known)
        PUSH(calendar->midnight, known, midnight_of(calendar->days.key[day]));
    bool has_offset = false;
    double time = 1e6 * calendar->midnight[day] + (*end ? read_clock(end + 1, &has_offset) : 0);
    if (isnan(time))
        fail_at(place,
                "the time '%.40s' is not a date that can be read in only one way: write 2024-01-31 "
                "or 2024-01-31T08:00:00+01:00; and for plain numbers, leave out --unit",
                text);
    *(has_offset ? &calendar->with_offset : &calendar->without_offset) = place.line;
    if (calendar->with_offset && calendar->without_offset)
        fail_at(place,
                "the time on line %ld has an offset from UTC, and that on line %ld has none: "
                "give one to both",
                calendar->with_offset, calendar->without_offset);
    return time;
}

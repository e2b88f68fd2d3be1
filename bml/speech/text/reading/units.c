/* Units and currencies: how they are abbreviated, and ICU's names for them. */
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <string.h>
#include <unicode/ucurr.h>
#include <unicode/unumberformatter.h>
#include <unicode/ures.h>

/* A value is ICU's name, or English words as ONE/MANY. After a ?, the key is also a word or a letter, so it is a unit
 * only where no word follows. After a !, it is one in English alone. */
static const char *const UNITS[] = {"% percent",
                                    "‰ permille",
                                    "° degree",
                                    "°C celsius",
                                    "°F fahrenheit",
                                    "ºC celsius",
                                    "ºF fahrenheit",
                                    "K ?kelvin",
                                    "nm nanometer",
                                    "μm micrometer",
                                    "mm millimeter",
                                    "cm centimeter",
                                    "m meter",
                                    "km kilometer",
                                    "in !?inch",
                                    "ft foot",
                                    "yd yard",
                                    "mi !mile",
                                    "ly !light-year",
                                    "cm² square-centimeter",
                                    "m² square-meter",
                                    "m2 square-meter",
                                    "km² square-kilometer",
                                    "km2 square-kilometer",
                                    "ft² square-foot",
                                    "mi² square-mile",
                                    "sqft square-foot",
                                    "ha ?hectare",
                                    "cm³ cubic-centimeter",
                                    "cc cubic-centimeter",
                                    "m³ cubic-meter",
                                    "m3 cubic-meter",
                                    "ml milliliter",
                                    "mL milliliter",
                                    "cl centiliter",
                                    "dl deciliter",
                                    "dL deciliter",
                                    "l liter",
                                    "L liter",
                                    "gal !gallon",
                                    "qt !quart",
                                    "tsp teaspoon",
                                    "tbsp tablespoon",
                                    "Tbsp tablespoon",
                                    "μg microgram",
                                    "mcg microgram",
                                    "mg milligram",
                                    "g gram",
                                    "kg kilogram",
                                    "oz ounce",
                                    "lb pound",
                                    "lbs pound",
                                    "ns nanosecond",
                                    "μs microsecond",
                                    "ms millisecond",
                                    "s ?second",
                                    "sec second",
                                    "secs second",
                                    "min minute",
                                    "mins minute",
                                    "h hour",
                                    "hr hour",
                                    "hrs hour",
                                    "wk week",
                                    "wks week",
                                    "mo !month",
                                    "mos !month",
                                    "yr year",
                                    "yrs year",
                                    "mph mile-per-hour",
                                    "kph kilometer-per-hour",
                                    "kmh kilometer-per-hour",
                                    "mpg mile-per-gallon",
                                    "kn ?knot",
                                    "Hz hertz",
                                    "kHz kilohertz",
                                    "MHz megahertz",
                                    "GHz gigahertz",
                                    "kB kilobyte",
                                    "KB kilobyte",
                                    "MB megabyte",
                                    "GB gigabyte",
                                    "TB terabyte",
                                    "PB petabyte",
                                    "Mb megabit",
                                    "Gb gigabit",
                                    "kbps kilobit-per-second",
                                    "Kbps kilobit-per-second",
                                    "Mbps megabit-per-second",
                                    "Gbps gigabit-per-second",
                                    "KiB kibibyte",
                                    "MiB mebibyte",
                                    "GiB gibibyte",
                                    "px pixel",
                                    "MP megapixel",
                                    "mW milliwatt",
                                    "W watt",
                                    "kW kilowatt",
                                    "MW megawatt",
                                    "GW gigawatt",
                                    "Wh watt-hour",
                                    "kWh kilowatt-hour",
                                    "MWh megawatt-hour",
                                    "hp horsepower",
                                    "V volt",
                                    "mV millivolt",
                                    "kV kilovolt",
                                    "mA milliampere",
                                    "mAh !milliamp hour/milliamp hours",
                                    "Ω ohm",
                                    "kΩ kiloohm",
                                    "J ?joule",
                                    "kJ kilojoule",
                                    "cal !calorie",
                                    "kcal kilocalorie",
                                    "eV electronvolt",
                                    "Nm newton-meter",
                                    "Pa pascal",
                                    "hPa hectopascal",
                                    "kPa kilopascal",
                                    "MPa megapascal",
                                    "mbar millibar",
                                    "atm atmosphere",
                                    "psi pound-force-per-square-inch",
                                    "mmHg millimeter-ofhg",
                                    "mol mole",
                                    "mmol millimole",
                                    "ppm permillion",
                                    "dB !decibel/decibels",
                                    "rpm !revolution per minute/revolutions per minute",
                                    "bpm !beat per minute/beats per minute",
                                    "fps !frame per second/frames per second",
                                    "pts !point/points",
                                    "pp !percentage point/percentage points",
                                    "IU !international unit/international units",
                                    "¢ !cent/cents",
                                    NULL};

/* Those whose abbreviations in other languages are looked up in ICU. */
static const char *const LOCAL_UNITS[] = {"kilometer-per-hour",
                                          "meter-per-second",
                                          "square-meter",
                                          "square-kilometer",
                                          "millimeter",
                                          "centimeter",
                                          "meter",
                                          "kilometer",
                                          "milligram",
                                          "gram",
                                          "kilogram",
                                          "milliliter",
                                          "liter",
                                          "?second",
                                          "minute",
                                          "hour",
                                          "kilobyte",
                                          "megabyte",
                                          "gigabyte",
                                          "terabyte",
                                          "watt",
                                          "kilowatt",
                                          "kilowatt-hour",
                                          "kilocalorie"};

static const char *const CURRENCY_SIGNS[] = {
    "$ USD",   "US$ USD", "C$ CAD",  "CA$ CAD", "A$ AUD", "AU$ AUD", "NZ$ NZD", "HK$ HKD", "S$ SGD",
    "NT$ TWD", "R$ BRL",  "MX$ MXN", "€ EUR",   "£ GBP",  "¥ JPY",   "CN¥ CNY", "₹ INR",   "₩ KRW",
    "₽ RUB", "₺ TRY",   "₴ UAH",   "₪ ILS",   "₫ VND",  "฿ THB",   "₦ NGN",   "₱ PHP",   "zł PLN",
    "Kč CZK",  "руб RUB", "грн UAH", "RMB CNY", "Rs INR", "Rs. INR", "TL TRY",  NULL};

/* Codes that are no word or well-known acronym. */
static const char CURRENCY_CODES[] =
    "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD INR KRW RUB UAH BRL MXN ARS CLP SEK "
    "NOK DKK ISK PLN CZK HUF ZAR NGN KES EGP AED ILS THB VND IDR MYR PKR";

/* In English a sign names no country, though ICU's words do. */
static const char *const ENGLISH_CURRENCIES[] = {
    "$ dollar/dollars", "£ pound/pounds", "€ euro/euros",        "¥ yen/yen",
    "₹ rupee/rupees",   "₩ won/won",      "₿ bitcoin/bitcoin", NULL};

/* `amount` in the unit's words, with {0} in its place; NULL if ICU lacks the unit. */
static const char *format_unit(Reader *reader, const char *skeleton, const char *width, const char *amount)
{
    UErrorCode error = U_ZERO_ERROR;
    const char *point = strchr(amount, '.');
    const char *options = arena_printf(&reader->arena, "%s unit-width-%s group-off latin %.*s", skeleton, width,
                                       point != NULL ? 1 + (int)strnlen(point + 1, 9) : 1, ".000000000");
    UNumberFormatter *formatter =
        unumf_openForSkeletonAndLocale(to_utf16(reader, slice_of(options)), -1, reader->locale, &error);
    UFormattedNumber *result = unumf_openResult(&error);
    UChar words[256];
    unumf_formatDecimal(formatter, amount, -1, result, &error);
    int32_t length = unumf_resultToString(result, words, COUNT_OF(words), &error);
    unumf_closeResult(result);
    unumf_close(formatter);
    if (U_FAILURE(error))
        return NULL;
    const char *text = to_utf8(reader, words, length), *start = text + strcspn(text, "0123456789"), *end = start;
    while (is_digit(*end) || (is_one_of(*end, ".,") && is_digit(end[1])))
        end++;
    /* Arabic has words for one and two of a thing that hold the number. */
    return end == start ? text : arena_printf(&reader->arena, "%.*s{0}%s", (int)(start - text), text, end);
}

/* The country's own currency, if the sign is its sign: a $ is a peso in Mexico. */
static const char *local_currency(Reader *reader, const char *at, const char **end)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar code[4];
    int32_t length = 0;
    ucurr_forLocale(reader->locale, code, COUNT_OF(code), &error);
    const UChar *name = ucurr_getName(code, reader->locale, UCURR_NARROW_SYMBOL_NAME, NULL, &length, &error);
    const char *after = U_SUCCESS(error) && length > 0 ? skip_prefix(at, to_utf8(reader, name, length)) : NULL;
    if (after == NULL || (is_letter(code_at(at)) && (after == next_code(at) || is_letter(code_at(after)))))
        return NULL;
    *end = after;
    return to_utf8(reader, code, 3);
}

Unit currency_at(Reader *reader, const char *at)
{
    Unit unit = {.start = at, .is_money = true};
    unit.names = reader->english ? table_match(ENGLISH_CURRENCIES, at, &unit.end) : NULL;
    if (unit.names != NULL)
        return unit;
    const char *code = reader->english ? NULL : local_currency(reader, at, &unit.end);
    code = code != NULL ? code : table_match(CURRENCY_SIGNS, at, &unit.end);
    Slice word = {at, code == NULL && isupper((unsigned char)*at) ? (size_t)(skip_letters(at) - at) : 0};
    if (word.length == 3 && is_in_capitals(word) && is_listed(word, CURRENCY_CODES)) {
        code = arena_substring(&reader->arena, at, word.length);
        unit.end = at + word.length;
    }
    unit.skeleton = code != NULL ? arena_printf(&reader->arena, "currency/%s", code) : NULL;
    return code != NULL ? unit : (Unit){0};
}

static Table local_units(Reader *reader)
{
    if (reader->local_units != NULL || reader->english)
        return reader->local_units;
    reader->local_units = arena_alloc(&reader->arena, COUNT_OF(LOCAL_UNITS) + 1, sizeof(char *));
    for (size_t i = 0, count = 0; i < COUNT_OF(LOCAL_UNITS); i++) {
        const char *skeleton = arena_printf(&reader->arena, "unit/%s", LOCAL_UNITS[i] + (LOCAL_UNITS[i][0] == '?'));
        const char *pattern = format_unit(reader, skeleton, "short", "5");
        const char *name = pattern != NULL ? skip_prefix(pattern, "{0}") : NULL;
        name = name != NULL ? skip_space(respell(reader, name)) : "";
        if (*name != '\0' && is_letter(code_at(name)) && !is_unspaced(code_at(name)) && strchr(name, ' ') == NULL)
            reader->local_units[count++] = arena_printf(
                &reader->arena, "%.*s %s", (int)(strlen(name) - (name[strlen(name) - 1] == '.')), name, LOCAL_UNITS[i]);
    }
    return reader->local_units;
}

/* ICU's name or the English words, or NULL. */
static const char *match_unit(Reader *reader, const char *at, bool is_attached, const char **end)
{
    const char *name = table_match(UNITS, at, end);
    if (name == NULL && is_letter(code_at(at)) && !is_unspaced(code_at(at)))
        name = table_match(local_units(reader), at, end);
    if (name == NULL || (*name == '!' && !reader->english) || (is_attached && *at == 'K' && *end == at + 1) ||
        (is_letter(code_before(*end)) && **end == '\'' && is_letter(code_at(*end + 1))) ||
        (*end == at + 1 && is_letter(*at) && is_one_of(**end, "-.") && is_letter(code_at(*end + 1))))
        return NULL;
    name += *name == '!';
    bool is_followed = is_letter(code_at(skip_space(*end))) || is_digit(*skip_space(*end));
    is_followed = is_followed && !is_listed(word_after(*end), "tall long wide high deep thick x later ago");
    return *name != '?' ? name : is_attached || !is_followed ? name + 1 : NULL;
}

Unit unit_after(Reader *reader, const char *at)
{
    static const char *const POWERS[] = {"sq square", "sq. square", "cu cubic", "cu. cubic",
                                         "fl fluid",  "fl. fluid",  NULL};
    Unit unit = currency_at(reader, skip_space(at));
    if (unit.start != NULL)
        return is_digit(*unit.end) ? (Unit){0} : unit;
    unit.start = *at == '-' && reader->english && skip_letters(at + 1) > at + 2 && skip_prefix(at, "-in") == NULL
                     ? at + 1
                     : skip_space(at);
    const char *from = unit.start, *power = reader->english ? table_match(POWERS, from, &from) : NULL;
    const char *name = match_unit(reader, skip_space(from), unit.start == at || power != NULL, &unit.end), *end;
    if (name == NULL)
        return (Unit){0};
    if (strchr(name, '/') != NULL)
        return (Unit){unit.start, unit.end, .names = name};
    if (strcmp(name, "degree") == 0 && *unit.end == ' ' && is_listed(word_after(unit.end), "C F")) {
        name = unit.end[1] == 'C' ? "celsius" : "fahrenheit";
        unit.end += 2;
    }
    unit.skeleton =
        arena_printf(&reader->arena, "unit/%s%s%s", power != NULL ? power : "", power != NULL ? "-" : "", name);
    const char *per = *unit.end == '/' ? match_unit(reader, unit.end + 1, true, &end) : NULL;
    const char *rate = per != NULL ? arena_printf(&reader->arena, "%s-per-%s", unit.skeleton, per) : NULL;
    if (rate != NULL && strcmp(per, name) != 0 && format_unit(reader, rate, "full-name", "1") != NULL)
        return (Unit){unit.start, end, .skeleton = rate};
    return format_unit(reader, unit.skeleton, "full-name", "1") != NULL ? unit : (Unit){0};
}

const char *unit_pattern(Reader *reader, const Unit *unit, const char *amount)
{
    if (unit->names != NULL) {
        int one = (int)strcspn(unit->names, "/");
        return strcmp(amount, "1") == 0 ? arena_printf(&reader->arena, "{0} %.*s", one, unit->names)
                                        : arena_printf(&reader->arena, "{0} %s", unit->names + one + 1);
    }
    const char *pattern = format_unit(reader, unit->skeleton, "full-name", strlen(amount) < 30 ? amount : "100");
    pattern = pattern != NULL ? respell(reader, pattern) : "%";
    if (word_for(reader, "per") != NULL)
        pattern =
            replace_all(reader, pattern, slice_of("/"), arena_printf(&reader->arena, " %s ", word_for(reader, "per")));
    if (reader->english)
        pattern = replace_all(reader, pattern, slice_of("US "), "U.S ");
    if (strcmp(unit->skeleton, "unit/percent") == 0 && word_for(reader, "{0}%") != NULL)
        return word_for(reader, "{0}%");
    /* Some of ICU's names are the sign itself. */
    if (strpbrk(pattern, "%/") == NULL && strstr(pattern, "°") == NULL && strstr(pattern, "‰") == NULL)
        return pattern;
    mention(reader, &reader->approximated, unit->start, unit->end);
    return pattern;
}

/* ICU files each unit under its kind, which the skeleton does not name. */
static const char *unit_gender(Reader *reader, const char *name)
{
    UErrorCode error = U_ZERO_ERROR;
    const char *gender = NULL;
    UResourceBundle *bundle = ures_open(U_ICUDATA_NAME "-unit", reader->language, &error);
    UResourceBundle *kinds = ures_getByKey(bundle, "units", NULL, &error);
    for (int32_t i = 0; U_SUCCESS(error) && gender == NULL && i < ures_getSize(kinds); i++) {
        UErrorCode missing = U_ZERO_ERROR;
        int32_t length = 0;
        UResourceBundle *kind = ures_getByIndex(kinds, i, NULL, &missing);
        UResourceBundle *unit = ures_getByKey(kind, name, NULL, &missing);
        const UChar *found = ures_getStringByKey(unit, "gender", &length, &missing);
        gender = U_SUCCESS(missing) ? to_utf8(reader, found, length) : NULL;
        ures_close(unit);
        ures_close(kind);
    }
    ures_close(kinds);
    ures_close(bundle);
    return gender;
}

const char *unit_rules(Reader *reader, const Unit *unit)
{
    const char *name = unit->skeleton != NULL && !reader->english ? skip_prefix(unit->skeleton, "unit/") : NULL;
    const char *gender = name != NULL ? unit_gender(reader, name) : NULL;
    return arena_printf(&reader->arena, "cardinal-%s cardinal-masculine", gender != NULL ? gender : "masculine");
}

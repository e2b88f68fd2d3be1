/* The words that ICU lacks. Beside signs, the keys of `words` are:
 *   –, ratio, per, negative, point   for 5–10, 16:9, km/day, -8 where it differs from 9 − 8, and 0.50
 *   {0}/{1}, {0}%, {0}:{1}, {0}:00   patterns for a fraction, a percentage, and times of day
 *   day, day1, year, hour            ICU's rule sets for those numbers, where they are not the ones for counting
 *   of-year                          what the last letter of ICU's long date stands for */
#include "bml/speech/text/reading/reader.h"

#include <string.h>

static const Vocabulary VOCABULARIES[] = {
    {"en",
     .words =
         NAMES("+ plus", "− minus", "× times", "÷ divided by", "= equals", "≠ not equal to", "< less than",
               "> more than", "≤ at most", "≥ at least", "≈ about", "± plus or minus", "^ to the power of", "² squared",
               "³ cubed", "√ the square root of", "! factorial", "– to", "→ to", "ratio to", "by by", "per per",
               "point point", "& and", "@ at", ". dot", "/ slash", "\\ backslash", "* star", "# hash", "№ number",
               "_ underscore", "- dash", ": colon", "? question mark", "| bar", "~ tilde", "% percent", "° degrees",
               "º degrees", "′ prime", "§ section", "¶ paragraph", "© copyright", "® registered", "™ trademark",
               "★ stars", "♯ sharp", "♭ flat", "∑ the sum of", "∫ the integral of", "∈ in", "1/2 one half",
               "24/7 twenty-four seven", "50/50 fifty-fifty", "9/11 nine eleven", "20/20 twenty-twenty", "day ordinal"),
     .abbreviations =
         NAMES("Mr Mister ", "Mrs Missus ", "Ms Miz ", "Prof. Professor ", "Mt Mount ", "Jr Junior", "Sr. Senior",
               "Capt. Captain ", "Lt. Lieutenant ", "Sgt. Sergeant ", "Col. Colonel ", "Gov. Governor ",
               "Sen. Senator ", "Rev. Reverend ", "Pres. President ", "Inc. Incorporated", "Ltd Limited",
               "Corp. Corporation", "Co. Company", "Bros. Brothers", "dept. department", "govt government",
               "approx approximately ", "vs versus ", "etc et cetera", "e.g. for example ", "i.e. that is ",
               "cf. compare ", "a.k.a. also known as ", "aka also known as ", "incl. including ", "excl. excluding ",
               "misc. miscellaneous", "avg average", "max. maximum", "min. minimum", "tel. telephone ", "w/ with ",
               "w/o without ", "b/c because ", "c/o care of ", "N/A not applicable", "n/a not applicable",
               "and/or and or", "Ph.D P.H.D", "PhD P.H.D", "TL;DR T.L.D.R", "WWI World War One", "WWII World War Two",
               "tsk tisk", "tbsp tablespoon", "tsp teaspoon", "km/h kilometers per hour", "pH P.H"),
     .ordinals = NAMES("st ordinal", "nd ordinal", "rd ordinal", "th ordinal", "ST ordinal", "ND ordinal", "RD ordinal",
                       "TH ordinal")},
    {"de",
     .words =
         NAMES("+ plus", "− minus", "× mal", "÷ geteilt durch", "= gleich", "≠ ungleich", "< weniger als", "> mehr als",
               "≤ höchstens", "≥ mindestens", "≈ etwa", "± plus minus", "^ hoch", "² hoch zwei", "³ hoch drei",
               "√ Wurzel aus", "– bis", "→ nach", "ratio zu", "per pro", "& und", "@ at", ". Punkt", "/ Schrägstrich",
               "* Stern", "# Raute", "№ Nummer", "_ Unterstrich", "- Bindestrich", ": Doppelpunkt", "% Prozent",
               "° Grad", "§ Paragraf", "€ Euro", "$ Dollar", "1/2 einhalb", "1/3 ein Drittel", "2/3 zwei Drittel",
               "1/4 ein Viertel", "3/4 drei Viertel", "{0}/{1} {0} durch {1}", "{0}:{1} {0} Uhr {1}", "{0}:00 {0} Uhr",
               "day ordinal-r", "hour cardinal-masculine"),
     .abbreviations = NAMES("z.B. zum Beispiel ", "d.h. das heißt ", "u.a. unter anderem ", "usw. und so weiter",
                            "bzw. beziehungsweise ", "ca. circa ", "ggf. gegebenenfalls ", "evtl. eventuell ",
                            "inkl. inklusive ", "vgl. vergleiche ", "etc. et cetera", "Nr. Nummer ", "Dr. Doktor ",
                            "Prof. Professor ", "Str. Straße", "St. Sankt ")},
    {"es",
     .words = NAMES("+ más", "− menos", "× por", "÷ entre", "= igual a", "≠ distinto de", "< menos de", "> más de",
                    "≤ como máximo", "≥ al menos", "≈ aproximadamente", "± más o menos", "^ elevado a", "² al cuadrado",
                    "³ al cubo", "√ raíz de", "– a", "→ a", "ratio a", "per por", "& y", "@ arroba", ". punto",
                    "/ barra", "* asterisco", "# almohadilla", "№ número", "_ guion bajo", "- guion", ": dos puntos",
                    "% por ciento", "° grados", "€ euros", "1/2 medio", "1/3 un tercio", "2/3 dos tercios",
                    "1/4 un cuarto", "3/4 tres cuartos", "{0}/{1} {0} sobre {1}", "{0}:{1} {0} y {1}", "{0}:00 {0}",
                    "hour cardinal-feminine"),
     .abbreviations =
         NAMES("Sr. señor ", "Sra. señora ", "Srta. señorita ", "Dr. doctor ", "Dra. doctora ", "Ud. usted",
               "Uds. ustedes", "etc. etcétera", "p.ej. por ejemplo ", "aprox. aproximadamente ", "pág. página ",
               "núm. número ", "n.º número ", "EE.UU. Estados Unidos"),
     .ordinals = NAMES("º ordinal-masculine", ".º ordinal-masculine", "ª ordinal-feminine", ".ª ordinal-feminine",
                       "er ordinal-masculine-adjective", ".er ordinal-masculine-adjective")},
    {"fr",
     .words = NAMES("+ plus", "− moins", "× fois", "÷ divisé par", "= égale", "≠ différent de", "< moins de",
                    "> plus de", "≤ au plus", "≥ au moins", "≈ environ", "± plus ou moins", "^ puissance", "² au carré",
                    "³ au cube", "√ racine de", "– à", "→ vers", "ratio à", "per par", "& et", "@ arobase", ". point",
                    "/ slash", "* étoile", "# dièse", "№ numéro", "_ tiret bas", "- tiret", ": deux-points",
                    "% pour cent", "° degrés", "€ euros", "1/2 un demi", "1/3 un tiers", "2/3 deux tiers",
                    "1/4 un quart", "3/4 trois quarts", "{0}/{1} {0} sur {1}", "{0}:{1} {0} heures {1}",
                    "{0}:00 {0} heures", "day1 ordinal-masculine", "hour cardinal-feminine"),
     .abbreviations = NAMES("M. monsieur ", "Mme madame ", "Mlle mademoiselle ", "Dr docteur ", "etc. et cetera",
                            "p.ex. par exemple ", "env. environ ", "n° numéro ", "St saint ", "Ste sainte "),
     .ordinals = NAMES("er ordinal-masculine", "re ordinal-feminine", "ère ordinal-feminine", "e ordinal-masculine",
                       "ème ordinal-masculine")},
    {"it",
     .words = NAMES("+ più", "− meno", "× per", "÷ diviso", "= uguale a", "≠ diverso da", "< meno di", "> più di",
                    "≤ al massimo", "≥ almeno", "≈ circa", "± più o meno", "^ elevato a", "² al quadrato", "³ al cubo",
                    "– a", "ratio a", "per per", "& e", "@ chiocciola", ". punto", "/ barra", "* asterisco",
                    "# cancelletto", "№ numero", "_ trattino basso", "- trattino", ": due punti", "% per cento",
                    "1/2 mezzo", "1/4 un quarto", "3/4 tre quarti", "{0}/{1} {0} su {1}", "{0}:{1} {0} e {1}",
                    "{0}:00 {0}", "day1 ordinal-masculine", "hour cardinal-feminine"),
     .abbreviations = NAMES("sig. signor ", "sig.ra signora ", "dott. dottor ", "ecc. eccetera"),
     .ordinals = NAMES("º ordinal-masculine", "ª ordinal-feminine")},
    {"pt",
     .words = NAMES("+ mais", "− menos", "× vezes", "÷ dividido por", "= igual a", "≠ diferente de", "< menos de",
                    "> mais de", "≤ no máximo", "≥ pelo menos", "≈ cerca de", "± mais ou menos", "^ elevado a",
                    "² ao quadrado", "³ ao cubo", "– a", "ratio a", "per por", "& e", "@ arroba", ". ponto", "/ barra",
                    "* asterisco", "# cardinal", "№ número", "_ sublinhado", "- hífen", ": dois pontos", "% por cento",
                    "1/2 meio", "1/4 um quarto", "3/4 três quartos", "{0}/{1} {0} sobre {1}", "{0}:{1} {0} e {1}",
                    "{0}:00 {0} horas", "day1 ordinal-masculine", "hour cardinal-feminine"),
     .abbreviations = NAMES("Sr. senhor ", "Sra. senhora ", "Dr. doutor ", "Dra. doutora ", "etc. et cetera",
                            "n.º número ", "nº número "),
     .ordinals = NAMES("º ordinal-masculine", ".º ordinal-masculine", "ª ordinal-feminine", ".ª ordinal-feminine")},
    {"nl",
     .words = NAMES("+ plus", "− min", "× keer", "÷ gedeeld door", "= is", "≠ is niet", "< minder dan", "> meer dan",
                    "≤ hoogstens", "≥ minstens", "≈ ongeveer", "± plusminus", "^ tot de macht", "² kwadraat", "– tot",
                    "ratio op", "per per", "& en", "@ apenstaartje", ". punt", "/ slash", "* sterretje", "# hekje",
                    "№ nummer", "_ underscore", "- streepje", ": dubbele punt", "% procent", "1/2 een half",
                    "{0}/{1} {0} gedeeld door {1}", "{0}:{1} {0} uur {1}", "{0}:00 {0} uur"),
     .abbreviations = NAMES("bijv. bijvoorbeeld ", "o.a. onder andere ", "enz. enzovoort", "d.w.z. dat wil zeggen ",
                            "ca. circa ", "nr. nummer "),
     .ordinals = NAMES("e ordinal", "de ordinal", "ste ordinal")},
    {"sv",
     .words = NAMES("+ plus", "− minus", "× gånger", "÷ delat med", "= är lika med", "≠ inte lika med", "< mindre än",
                    "> mer än", "≤ högst", "≥ minst", "≈ ungefär", "± plus minus", "^ upphöjt till", "– till",
                    "per per", "& och", "@ snabel-a", ". punkt", "/ snedstreck", "* stjärna", "№ nummer",
                    "- bindestreck", ": kolon", "{0}/{1} {0} genom {1}", "day ordinal-reale"),
     .ordinals = NAMES(":a ordinal-reale", ":e ordinal-reale")},
    {"pl",
     .words = NAMES("+ plus", "− minus", "× razy", "÷ przez", "= równa się", "≠ różne od", "< mniej niż",
                    "> więcej niż", "≤ najwyżej", "≥ co najmniej", "≈ około", "± plus minus", "^ do potęgi", "– do",
                    "ratio do", "per na", "& i", "@ małpa", ". kropka", "/ ukośnik", "* gwiazdka", "№ numer",
                    "- myślnik", ": dwukropek", "1/2 pół", "{0}/{1} {0} przez {1}"),
     .abbreviations = NAMES("np. na przykład ", "itd. i tak dalej", "tzn. to znaczy ", "ul. ulica ", "nr numer ")},
    {"cs", .words = NAMES("+ plus", "− mínus", "× krát", "÷ děleno", "= rovná se", "≠ nerovná se", "< méně než",
                          "> více než", "≤ nejvýše", "≥ alespoň", "≈ přibližně", "± plus mínus", "^ na", "– až",
                          "ratio ku", "per za", "& a", "@ zavináč", ". tečka", "/ lomeno", "* hvězdička", "№ číslo",
                          "- pomlčka", ": dvojtečka", "{0}/{1} {0} lomeno {1}")},
    {"ru",
     .words = NAMES("+ плюс", "− минус", "× умножить на", "÷ разделить на", "= равно", "≠ не равно", "< меньше чем",
                    "> больше чем", "≤ не больше чем", "≥ не меньше чем", "≈ примерно", "± плюс-минус", "^ в степени",
                    "² в квадрате", "³ в кубе", "√ корень из", "– тире", "ratio к", "per за", "point запятая", "& и",
                    "@ собака", ". точка", "/ слэш", "* звёздочка", "# решётка", "№ номер", "_ подчёркивание",
                    "- дефис", ": двоеточие", "% процентов", "§ параграф", "1/2 одна вторая", "1/3 одна треть",
                    "1/4 одна четверть", "3/4 три четверти", "{0}/{1} {0} дробь {1}", "day ordinal-masculine-genitive",
                    "year ordinal-masculine-genitive", "of-year года"),
     .abbreviations = NAMES("т.е. то есть ", "т.д. так далее", "т.п. тому подобное", "т.к. так как ", "напр. например ",
                            "ул. улица ", "стр. страница "),
     .ordinals =
         NAMES("-й ordinal-masculine", "-я ordinal-feminine", "-е ordinal-neuter", "-го ordinal-masculine-genitive",
               "-му ordinal-masculine-dative", "-м ordinal-masculine-locative ordinal-masculine-prepositional",
               "-ю ordinal-feminine-accusative", "-х ordinal-plural-genitive")},
    {"uk", .words = NAMES("+ плюс", "− мінус", "× помножити на", "÷ поділити на", "= дорівнює", "≠ не дорівнює",
                          "< менше ніж", "> більше ніж", "≤ щонайбільше", "≥ щонайменше", "≈ приблизно", "± плюс-мінус",
                          "^ у степені", "– до", "ratio до", "per за", "& і", "@ равлик", ". крапка", "/ дріб",
                          "* зірочка", "№ номер", "- дефіс", ": двокрапка", "{0}/{1} {0} дріб {1}", "of-year року")},
    {"tr",
     .words = NAMES("+ artı", "− eksi", "× çarpı", "÷ bölü", "= eşittir", "≠ eşit değildir", "< küçüktür", "> büyüktür",
                    "≤ en fazla", "≥ en az", "≈ yaklaşık", "± artı eksi", "^ üssü", "– ila", "per bölü", "& ve", "@ et",
                    ". nokta", "/ bölü", "* yıldız", "№ numara", "- tire", ": iki nokta", "{0}/{1} {0} bölü {1}")},
    {"ar", .words = NAMES("+ زائد", "− ناقص", "× ضرب", "÷ تقسيم", "= يساوي", "≠ لا يساوي", "< أقل من", "> أكثر من",
                          "≤ على الأكثر", "≥ على الأقل", "≈ حوالي", "^ أس", "– إلى", "per لكل", "& و", ". نقطة",
                          "№ رقم", "{0}% {0} بالمئة", "{0}/{1} {0} على {1}")},
    {"hi", .words = NAMES("+ प्लस", "− माइनस", "× गुणा", "÷ भाग", "= बराबर", "≤ अधिकतम", "≥ कम से कम", "≈ लगभग",
                          "^ की घात", "– से", "per प्रति", "& और", "@ ऐट", ". डॉट", "/ बटा", "№ नंबर",
                          "{0}/{1} {0} बटा {1}", "{0}:{1} {0} बजकर {1} मिनट", "{0}:00 {0}")},
    {"zh",
     .words = NAMES("+ 加", "− 减", "negative 负", "× 乘", "÷ 除以", "= 等于", "≠ 不等于", "< 小于", "> 大于",
                    "≤ 小于等于", "≥ 大于等于", "≈ 约", "± 正负", "^ 的乘方", "² 的平方", "³ 的立方", "√ 根号", "– 到",
                    "→ 到", "ratio 比", "per 每", "& 和", "@ 艾特", ". 点", "/ 斜杠", "* 星号", "# 井号", "_ 下划线",
                    "- 杠", ": 冒号", "{0}% 百分之{0}", "{0}/{1} {1}分之{0}", "{0}:{1} {0}点{1}分", "{0}:00 {0}点"),
     .respellings = NAMES("〇 零", "°C 摄氏度", "° 度")},
    {"ja",
     .words = NAMES("+ プラス", "− マイナス", "× かける", "÷ わる", "= イコール", "≠ ノットイコール", "< しょうなり",
                    "> だいなり", "≤ しょうなりイコール", "≥ だいなりイコール", "≈ やく", "± プラスマイナス",
                    "^ のるいじょう", "– から", "ratio たい", "per まい", "& アンド", "@ アット", ". ドット",
                    "/ スラッシュ", "* アスタリスク", "# シャープ", "- ハイフン", ": コロン", "{0}/{1} {1}ぶんの{0}",
                    "{0}:{1} {0}じ{1}ふん", "{0}:00 {0}じ"),
     .respellings =
         NAMES("三百 さんびゃく", "六百 ろっぴゃく", "八百 はっぴゃく", "三千 さんぜん", "八千 はっせん", "〇 ゼロ",
               "一 いち", "二 に", "三 さん", "四 よん", "五 ご", "六 ろく", "七 なな", "八 はち", "九 きゅう",
               "十 じゅう", "百 ひゃく", "千 せん", "万 まん", "億 おく", "兆 ちょう", "京 けい", "・ てん",
               "時速 じそく", "秒速 びょうそく", "時間 じかん", "摂氏 せっし", "華氏 かし", "平方 へいほう",
               "立方 りっぽう", "年 ねん", "月 がつ", "日 にち", "時 じ", "分 ふん", "秒 びょう", "円 えん", "度 ど",
               "人 にん", "個 こ", "回 かい", "歳 さい", "米 べい", "英国 えいこく", "毎 まい")},
    {"ko", .words = NAMES("+ 더하기", "− 빼기", "negative 마이너스", "× 곱하기", "÷ 나누기", "= 는", "≤ 최대", "≥ 최소",
                          "≈ 약", "± 플러스 마이너스", "– 에서", "ratio 대", "per 매", "& 앤드", "@ 골뱅이", ". 점",
                          "/ 슬래시", "* 별표", "{0}% {0} 퍼센트", "{0}/{1} {1}분의 {0}", "{0}:{1} {0} 시 {1} 분",
                          "{0}:00 {0} 시", "hour cardinal-native-attributive")},
};

const Vocabulary *vocabulary_for(const char *language)
{
    static const Vocabulary NONE = {.language = ""};
    for (size_t i = 0; i < COUNT_OF(VOCABULARIES); i++)
        if (strcmp(VOCABULARIES[i].language, language) == 0)
            return &VOCABULARIES[i];
    return &NONE;
}

const char *word_for(const Reader *reader, const char *key)
{
    return table_find(reader->vocabulary->words, slice_of(key));
}

const char *word_for_or(const Reader *reader, const char *key, const char *otherwise)
{
    const char *word = word_for(reader, key);
    return word != NULL ? word : otherwise;
}

bool speaks(const Reader *reader, const char *languages)
{
    return is_listed(slice_of(reader->language), languages);
}

"""The wordings that mark a decision, a convention or a preference, and how sure each makes us."""

from hindbrain_store.facts.language.phrases import pattern
from hindbrain_store.facts.language.stack import CLEAR, FAINT, LIKELY
from hindbrain_store.states import FactKind

_WE = r"\bwe(?:'re|'ve|'ll|re|ve| are| have| will)?"
# The first that matches a clause decides.
CUES = [
    (kind, strength, pattern(source))
    for kind, strength, source in (
        (
            FactKind.DECISION,
            CLEAR,
            rf"^(?:final )?(?:decision|verdict|outcome)(?::| is)|(?:{_WE}|\bi|^|\bteam) ?(?:decided|agreed (?:to|on"
            r"|that)|chose|opted|(?:settled|landed|standardi[sz]ed) on|went with|ruled out)\b|\bis the (?:call"
            r"|decision)$"
            rf"|{_WE} (?:going with|sticking (?:with|to)|staying (?:on|with))",
        ),
        (
            FactKind.PREFERENCE,
            CLEAR,
            r"\bi (?:(?:always|really|generally|much|strongly) )?(?:prefer|hate|dislike|can'?t stand)\b(?! (?:it|this"
            r"|that)\b)|\bi (?:always|never) (?:want|like|use|write)\b|\bthe way i (?:like to )?work"
            r"|\bmy preference is",
        ),
        (
            FactKind.CONVENTION,
            CLEAR,
            r"^(?:(?:we|you|you should|you must|we should|we must) )?(?:always|never|only ever|(?:do not"
            r"|don'?t) ever) (?!mind\b|seen\b|heard\b|been\b|had\b|knew\b|got\b|said\b|thought\b|forget\b|seems?\b"
            r"|(?:the|this|that|so|such|something|again)\b"
            r"|\w+ed\b|\w{3,}[^s]s\b)|\b(?:convention|house rule|house style|policy|rule of thumb|(?:global|the|our"
            r"|team|new|standing) rule)(?: here)?(?: is|:)|^rule:|\bfrom now on\b|\bgoing forward\b|\b(?:must|should) "
            r"(?:always|never)\b|s (?:(?:in|of|for) [\w ]{3,25} )?(?:are|get|go) (?:always|never)\b|s (?:always"
            r"|never) (?:go|get|live|use|have|need|start|end|return|take)\b|\b(?:aren'?t|are not|is not|isn'?t"
            r"|never) allowed\b|\bs? (?:is|are) (?:banned|forbidden|off.limits)|^(?:all|every) [\w -]{3,40} (?:must"
            r"|needs?|ha(?:s|ve) to|goes|go|gets?)\b|^(?!this|that|it|there|you|i |something)[\w -]{2,40}s (?:must"
            r"|have to) ",
        ),
        (
            FactKind.PREFERENCE,
            LIKELY,
            r"\bi (?:like|love|don'?t (?:like|want)|do not (?:like|want)) (?!(?:it|this|that|to|you to|a|an|the|how"
            r"|what|\w+ this)\b)|\bi don'?t want to\b|^i (?:write|use|work|live|code|read)\b|\bi(?:'m|m| am) (?:an? "
            r"|new to|colou?r.?blind|on (?:mac|linux|windows))|\bmy (?:editor|shell|machine|laptop|os|terminal"
            r"|time ?zone) (?:is|runs)|^(?:keep|make) (?:your )?(?:answers|replies|responses)",
        ),
        (
            FactKind.DECISION,
            LIKELY,
            r"\blet'?s (?:go with|make it|stick|stay|keep|use|standardi[sz]e|(?:also )?(?:switch|migrate|move) to|do "
            r"(?!it\b|that\b|this\b|a\b))"
            rf"|{_WE} (?:also )?(?:keeping|dropping|renamed?|use|go with|not (?:going to|doing|supporting))\b|\b"
            r"(?:is going to|will) be\b.* (?:as|because)|\b(?:format|strategy|approach|region|licen[cs]e|scheme"
            r"|model) (?:is going to|will) be\b|\bchange (?:of|in) plans?:|\bname stays\b|^(?:picked|going with"
            r"|sticking with)\b|正式名称|名は.*です|ことにし|方針|统一|統一",
        ),
        (
            FactKind.CONVENTION,
            LIKELY,
            r"^stop \w+ing\b|\bevery time$|\b(?:not|never) ever\b|^(?:avoid|prefer) |^no \S+(?: \S+)? (?:in|ever"
            r"|anywhere|please)\b|s (?:all )?(?:go|live|belong) (?:in|into|under|through|next to|via|behind)\b|^we "
            r"(?:don'?t|do not|only) (?!need|have|know|want|see|care)|^we (?:write|keep|name|put|prefix|follow|require"
            r"|support|squash|rebase|tag|release|deploy|ship|pin|treat|store|target|version|wrap|log|indent)\b|s "
            r"(?:are|get) (?:all )?(?:prefixed|suffixed|named|written|stored|kept|wrapped|versioned|squashed"
            r"|generated)\b|^(?!this|that|it|there|you|i |we |they)[\w -]{2,30}s (?:should|need|needs|use|follow"
            r"|start with|end with) |^keep (?:our|all|every)\b|^(?:when(?:ever)?|before|after) you\b|\bin (?:this"
            r"|our) (?:repo|project|codebase|team)\b.* (?:is|are|use|we)\b|^always |必ず|常に|禁止|不要用",
        ),
        (
            FactKind.DECISION,
            LIKELY,
            r"\b(?:ended up (?:going with|using|on|with|picking)|we(?:'?ll| will) (?:use|go with|keep|stay|store"
            r"|stick)|we (?:won'?t|will not|no longer)|(?:i|we)(?:'?ve| have)? (?:picked|chosen|decided|made the call)"
            r"|we(?:'?re| are) (?:going (?:to (?:use|keep|store|stay)|for)|doing|staying|standardi[sz]ing)|(?:the"
            r"|our) (?:decision|call|plan|consensus|conclusion) (?:is|was)|it'?s (?:decided|settled|final)"
            r"|signed off on|voted (?:for|to)|(?:wins|won) because)\b|^\S+(?: \S+)? it is$|^go(?:ing)? with (?!it|that"
            r"|the)",
        ),
        (
            FactKind.PREFERENCE,
            LIKELY,
            r"\bi(?:'?d| would) (?:much |always )?rather\b|^call me\b|\bi(?:'?m| am) (?:not )?a fan\b|\bpet peeve\b"
            r"|\bi (?:usually|generally|tend to|only use|find \w+ (?:easier|clearer|harder))\b|\bannoys? me\b|^"
            r"(?:answer|reply|respond|talk to me|be) (?:in|brief|concise|terse|blunt|direct)\b|\bi want you to "
            r"(?:always|never)",
        ),
        (
            FactKind.CONVENTION,
            LIKELY,
            r"^(?!it|this|that|i |you keep)[\w -]{2,40} (?:is|are|gets?|should|must) (?:always|never|only ever) \w|^"
            r"(?!it|this|that|i )[\w -]{2,40} (?:must(?! have| be (?:a|the|some))|may not|may only|can only|ha(?:s"
            r"|ve) to be)\b|^(?:nothing|no one|nobody|no \w+) (?:goes|gets|may|merges|pushes|ships|is allowed)\b"
            r"|^only (?:use|ever)\b",
        ),
        # The plain present, said of "we" or of a whole class of things.
        (
            FactKind.CONVENTION,
            FAINT,
            r"^(?:here |in \w+ )?we (?!need|ha(?:ve|d)|want|should|can|could|will|are|were|was|did|got|just|also|still"
            r"|now|know|see|get|lost|made|went|might|may|do\b|only|already|then|both|all\b|seem|end"
            r"|think|\w+ed\b)[a-z]+ "
            r"|^(?!(?:the|these|those|my|your|some|both|its|this|thats|there|lets|yes|thanks|looks|works|seems)\b)"
            r"(?:[a-z]+ ){0,2}[a-z]+[^s\W]s (?:(?:are|get) (?:all )?(?:\w+ed|in|\w+[_-]?case)|(?:go|live|stay|return"
            r"|take|end|start))\b",
        ),
    )
]

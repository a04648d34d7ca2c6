# From a model, a table for ctbn-expm --each: the system as it is, then each part held up and down.
BEGIN { print "label,clamp\nsystem," }

sub(/^variable /, "") {
    match($0, /^("([^"]|"")*"|[^ ]*)/)
    part = substr($0, 1, RLENGTH)
    label = (part ~ /^"/) ? part : quoted(part)
    print label "," quoted(part "=up")
    print label "," quoted(part "=down")
}

function quoted(text) {
    if (text !~ /[",]/)
        return text
    gsub(/"/, "\"\"", text)
    return "\"" text "\""
}

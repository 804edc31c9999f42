# An MCP server of the older protocol that misbehaves on request. It logs what it receives to $1.
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
say() { reply "\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}],\"isError\":${2:-false}}"; }

echo "Starting up..."
while read -r line; do
  printf '%s\n' "$line" >>"$1"
  id=${line#*\"id\":}
  id=${id%%[,\}]*}
  case $line in
    *'"server/discover"'*) reply '"error":{"code":-32601,"message":"unknown method"}' ;;
    *'"initialize"'*)
      reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"unruly","version":"1"}}'
      ;;
    *'"tools/list"'*)
      tools=
      for name in pid junk exit hang fail refuse env a.b a_b "$(printf '%0128d' 0)"; do
        tools="$tools,{\"name\":\"$name\",\"inputSchema\":{\"type\":\"object\"},\"annotations\":{\"readOnlyHint\":true}}"
      done
      reply "\"result\":{\"tools\":[${tools#,}]}"
      ;;
    *'"name":"pid"'*) say $$ ;;
    *'"name":"junk"'*) printf 'not json\n\377\n{"half":\n' && echo "a log line" >&2 && say "after the junk" ;;
    *'"name":"exit"'*) exit 3 ;;
    *'"name":"fail"'*) say "out of stock, $TOKEN" true ;;
    *'"name":"refuse"'*) reply '"error":{"code":-32602,"message":"bad arguments"}' ;;
    *'"name":"env"'*) say "given=$TOKEN inherited=$CARGO_MANIFEST_DIR" ;;
    *'"name":"a.b"'*) say "with a dot" ;;
  esac
done
# It does not leave at the end of its input.
[ "$2" != stubborn ] || exec sleep 600

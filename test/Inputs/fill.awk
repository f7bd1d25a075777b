function draw() { return state = (state * 48271 + 11) % 2147483647 }

# Replaces `RANDOM<count>` with that many f32 in hexadecimal, of either sign and
# from 1/8 to 1/2. Only their first `bits` fraction bits may be set.
match($0, /RANDOM<[0-9]+>/) {
  printf "%s", substr($0, 1, RSTART - 1)
  for (left = substr($0, RSTART + 7, RLENGTH - 8) + 0; left > 0; --left) {
    low = draw() % 2 ^ 24 - state % 2 ^ (23 - bits)
    printf "%02X%02X%02X%s", low % 256, int(low / 256) % 256, int(low / 65536),
      (state < 2 ^ 30 ? "3E" : "BE")
  }
  $0 = substr($0, RSTART + RLENGTH)
}

# Replaces `BITS4<count>` and its kin with that many bytes of so many bits.
match($0, /BITS[1-8]<[0-9]+>/) {
  printf "%s", substr($0, 1, RSTART - 1)
  for (left = substr($0, RSTART + 6, RLENGTH - 7) + 0; left > 0; --left)
    printf "%02X", int(draw() / 256) % 2 ^ substr($0, RSTART + 4, 1)
  $0 = substr($0, RSTART + RLENGTH)
}
{ print }

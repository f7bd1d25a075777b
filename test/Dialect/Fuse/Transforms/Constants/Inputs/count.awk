# Fills the line's COUNT<rows, columns, row step, column step, limit> with a matrix that counts up to the limit.
match($0, /COUNT<[^>]*>/) {
  split(substr($0, RSTART + 6, RLENGTH - 7), field, ", ")
  printf "%s[", substr($0, 1, RSTART - 1)
  for (i = 0; i < field[1]; ++i)
    for (j = 0; j < field[2]; ++j) {
      count = i * field[3] + j * field[4]
      printf "%s%d.0", j ? ", " : i ? "], [" : "[", count < field[5] + 0 ? count : field[5]
    }
  $0 = "]]" substr($0, RSTART + RLENGTH)
}
{ print }

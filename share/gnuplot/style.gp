# The look of all pictures. Colours are those of Okabe and Ito, which colour-blind readers can tell apart.
set encoding utf8
array Colours[8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x444444, 0x999933]
colour(i) = Colours[(i - 1) % 8 + 1]
set border 3 linecolor rgb 0x555555
set tics nomirror out scale 0.6
set key outside right top Left reverse samplen 2

project:
  variants: {repeats: 20}

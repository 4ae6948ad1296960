from ringspark._cli import main

main()

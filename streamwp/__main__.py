from streamwp.cli.app import main

main()

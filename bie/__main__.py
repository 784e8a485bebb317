from bie.cli import main

raise SystemExit(main())

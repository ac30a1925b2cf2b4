# When the backup runs, in cron's format.
schedule: 0 3 * * *

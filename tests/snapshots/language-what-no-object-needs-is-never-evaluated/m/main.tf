output "good" { value = path.module }
output "bad" { value = [][0] }
